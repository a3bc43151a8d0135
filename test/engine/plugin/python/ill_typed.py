# mypy: warn-unused-ignores
"""Mistakes that the SDK's types must catch. An `ignore` that hides no error fails the check."""

import pulumi
import pulumi_podnet as podnet

podnet.KubenetNodeArgs(index=pulumi.Output.from_input(1), host="a")  # type: ignore[arg-type]
podnet.KubenetNodeArgs(host="a")  # type: ignore[call-arg]
