name: calico-racks
description: Calico without tunnels, with a route reflector and a router in each rack.
runtime: nodejs
