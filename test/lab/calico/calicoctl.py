#!/usr/bin/python3
"""A stand-in for calicoctl that keeps objects in files. It has only the commands and messages that the host steps use."""
import json
import os
import pathlib
import sys

store = pathlib.Path("/var/lib/calicoctl-stand-in")
verb, *words = [word for word in sys.argv[1:] if word != "--allow-version-mismatch"]
if os.environ.get("DATASTORE_TYPE") != "etcdv3" or not os.path.isfile(os.environ["ETCD_KEY_FILE"]):
    sys.exit("The stand-in serves only etcd with a client certificate.")


def merged(old, patch):
    if not isinstance(patch, dict):
        return patch
    both = {**old, **{key: merged(old.get(key, {}), value) for key, value in patch.items()}}
    return {key: value for key, value in both.items() if value is not None}


if verb == "apply":
    manifest = json.load(sys.stdin)
    store.mkdir(exist_ok=True)
    (store / f"{manifest['kind']}.{manifest['metadata']['name']}").write_text(json.dumps(manifest))
    sys.exit()

kind, name, *options = words
file = store / f"{kind}.{name}"
if not file.exists():
    sys.exit(f"resource does not exist: {kind}({name})")
if verb == "get":
    print(file.read_text())
elif verb == "delete":
    file.unlink()
else:
    file.write_text(json.dumps(merged(json.loads(file.read_text()), json.loads(options[-1]))))
