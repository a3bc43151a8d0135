name: calico-vxlan
description: Calico over VXLAN, with no SSH and no BGP.
runtime: nodejs
