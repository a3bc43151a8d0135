config:
  python:user: admin
  # A node's index fixes its pod subnet, so give a new node a new one.
  python:nodes:
    control: { index: 1, host: 192.0.2.1 }
    worker1: { index: 2, host: 192.0.2.2 }
    worker2: { index: 3, host: 192.0.2.3 }
