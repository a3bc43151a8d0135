"""create.py PREFIX SPEC...: installs packages of conda-forge, with their dependencies, into a new folder."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def create(prefix: str, *specs: str) -> None:
    records = await solve(["conda-forge"], specs, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, show_progress=False)


asyncio.run(create(*sys.argv[1:]))
