name: kubeadm
description: From bare machines to a cluster, with the mesh, kubeadm, a kubeconfig and network policies.
runtime: nodejs
