name: provisioned-hosts
description: A mesh on machines that other resources make, followed by kubeadm join.
runtime: nodejs
