#!/usr/bin/python3
"""A stand-in for calicoctl that keeps objects in etcd. It has only the commands and messages that the host steps use."""
import base64
import http.client
import json
import os
import ssl
import sys

verb, *words = [word for word in sys.argv[1:] if word != "--allow-version-mismatch"]
if os.environ.get("DATASTORE_TYPE") != "etcdv3" or not os.path.isfile(os.environ["ETCD_KEY_FILE"]):
    sys.exit("The stand-in serves only etcd with a client certificate.")

tls = ssl.create_default_context(cafile=os.environ["ETCD_CA_CERT_FILE"])
tls.load_cert_chain(os.environ["ETCD_CERT_FILE"], os.environ["ETCD_KEY_FILE"])


def etcd(call, **fields):
    body = json.dumps({name: base64.b64encode(value.encode()).decode() for name, value in fields.items()})
    for endpoint in os.environ["ETCD_ENDPOINTS"].split(","):
        member = http.client.HTTPSConnection(endpoint.removeprefix("https://"), context=tls, timeout=10)
        try:
            member.request("POST", f"/v3/kv/{call}", body)
            response = member.getresponse()
        except OSError:
            continue
        if response.status == 200:
            return json.load(response)
    sys.exit("context deadline exceeded")


def key_of(kind, name, namespace=None):
    return "/".join(filter(None, ["/calico", kind, namespace, name]))


def tiers_in_use():
    stored = etcd("range", key="/calico/", range_end="/calico0")["kvs"]
    return {json.loads(base64.b64decode(each["value"]))["spec"].get("tier") for each in stored}


def merged(old, patch):
    if not isinstance(patch, dict):
        return patch
    both = {**old, **{key: merged(old.get(key, {}), value) for key, value in patch.items()}}
    return {key: value for key, value in both.items() if value is not None}


if verb == "apply":
    manifest = json.load(sys.stdin)
    tier = manifest["spec"].get("tier")
    if tier and not etcd("range", key=key_of("Tier", tier)).get("kvs"):
        sys.exit(f"resource does not exist: Tier({tier})")
    metadata = manifest["metadata"]
    etcd("put", key=key_of(manifest["kind"], metadata["name"], metadata.get("namespace")), value=json.dumps(manifest))
    sys.exit()

kind, name, *options = words
namespace = next((word.removeprefix("--namespace=") for word in options if word.startswith("--namespace=")), None)
key = key_of(kind, name, namespace)
found = etcd("range", key=key).get("kvs")
if not found:
    sys.exit(f"resource does not exist: {kind}({name})")
stored = json.loads(base64.b64decode(found[0]["value"]))
if verb == "get":
    print(json.dumps(stored, indent=2))
elif verb == "delete":
    if kind == "Tier" and name in tiers_in_use():
        sys.exit("Cannot delete a non-empty tier")
    etcd("deleterange", key=key)
else:
    etcd("put", key=key, value=json.dumps(merged(stored, json.loads(options[-1]))))
