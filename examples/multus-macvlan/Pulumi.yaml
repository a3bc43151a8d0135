name: multus-macvlan
description: The Ansible role's macvlan network and test pod, in today's form.
runtime: nodejs
