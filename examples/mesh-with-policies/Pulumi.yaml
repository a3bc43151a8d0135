name: mesh-with-policies
description: A WireGuard mesh on which NetworkPolicies are enforced, and one namespace that denies by default.
runtime: nodejs
