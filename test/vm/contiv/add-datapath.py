"""Has the kernel make a datapath with one link of the given name, as ovs-vswitchd would over netlink."""
import socket
import struct
import sys

NETLINK_GENERIC, CONTROLLER, GET_FAMILY, NEW_DATAPATH = 16, 16, 3, 1
link = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_GENERIC)


def attribute(kind: int, value: bytes) -> bytes:
    return struct.pack("HH", 4 + len(value), kind) + value + bytes(-len(value) % 4)


def send(family: int, command: int, payload: bytes) -> None:
    link.send(struct.pack("IHHIIBBH", 20 + len(payload), family, 1, 0, 0, command, 2, 0) + payload)


send(CONTROLLER, GET_FAMILY, attribute(2, b"ovs_datapath\0"))
# The family's number follows the two headers and its name.
(datapaths,) = struct.unpack_from("H", link.recv(4096), 44)
send(datapaths, NEW_DATAPATH, bytes(4) + attribute(1, sys.argv[1].encode() + b"\0") + attribute(2, bytes(4)))
