name: calico-etcd
description: Calico with its data in etcd, using the certificates that the hosts have.
runtime: nodejs
