name: everywhere
description: A cloud site, an office behind NAT, a home machine with a LAN, and a laptop.
runtime: nodejs
