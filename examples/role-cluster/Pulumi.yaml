name: role-cluster
description: The Ansible role's own cluster, with its direct zone.
runtime: nodejs
