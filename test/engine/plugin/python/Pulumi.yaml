name: podnet
description: All five components from Python. It is only ever previewed.
runtime: python
