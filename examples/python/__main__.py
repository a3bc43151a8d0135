import pulumi
import pulumi_podnet as podnet

config = pulumi.Config()

mesh = podnet.KubenetMesh(
    "pods",
    pod_cidr="172.18.0.0/16",
    rollout=podnet.KubenetRollout.ATOMIC,
    ssh=podnet.SshArgs(
        user=config.require("user"),
        # Set it with `pulumi config set --secret sshKey < KEY_FILE`. Without it, the SSH agent logs in.
        private_key=config.get_secret("sshKey"),
    ),
    nodes=config.require_object("nodes"),
)

# The first preview already shows these.
pulumi.export("addresses", mesh.addresses)
