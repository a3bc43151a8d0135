name: basic
description: Three machines in a WireGuard mesh.
runtime: nodejs
