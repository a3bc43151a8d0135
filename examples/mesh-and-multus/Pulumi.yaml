name: mesh-and-multus
description: A WireGuard mesh as the primary network, and a storage network on two of its nodes.
runtime: nodejs
