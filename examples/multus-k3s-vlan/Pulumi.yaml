name: multus-k3s-vlan
description: A k3s home lab whose home automation pod sits on the IoT VLAN.
runtime: nodejs
