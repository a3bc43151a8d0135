// Only a working enforcer deletes its nftables table, and no code of this package runs in the `up` that removes it.
// So whatever finds a broken one, or tells of a removal, says so beforehand.
export const deleteTable = "`nft delete table inet kube-network-policies`";

export const removalIsNoCure = `Removing the component may leave its rules there, still dropping: then run ${deleteTable} on each such node.`;
