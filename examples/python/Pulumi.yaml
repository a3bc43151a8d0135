name: python
description: Three machines in a WireGuard mesh, from Python. It needs pulumi-resource-podnet on PATH, and the SDK that Pulumi generates from it.
runtime:
  name: python
  options:
    toolchain: pip
    virtualenv: venv
