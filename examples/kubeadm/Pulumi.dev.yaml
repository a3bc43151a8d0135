config:
  kubeadm:sshUser: admin
  kubeadm:controlPlane: control
  kubeadm:nodes:
    control: { index: 1, host: 192.0.2.1 }
    worker: { index: 2, host: 192.0.2.2 }
    home: { index: 3, host: 198.51.100.3, behindNat: true }
