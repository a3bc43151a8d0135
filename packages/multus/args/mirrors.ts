// The chained plugins of ovs-cni, which copy one pod's packets to another pod on the same node.
import { z } from "zod";
import { flag, nonEmptyText } from "../../core/fields";
import { object, type Shape } from "../../core/shape";

/** A mirror of the Open vSwitch bridge. The plugins create it for the first pod, and delete it after the last. */
export interface MultusMirrorArgs {
  /** The mirror's name, which joins its producers and its consumer. */
  readonly name: string;
}

const mirrorShape: Shape<MultusMirrorArgs> = object({ name: nonEmptyText });

/** A mirror, and the packets that it copies. Set at least one direction. Both are named as the bridge sees them. */
export interface MultusMirrorSourceArgs extends MultusMirrorArgs {
  /** Copies the packets that the pod sends. */
  readonly ingress?: boolean;
  /** Copies the packets that the pod receives. */
  readonly egress?: boolean;
}

const mirrorSourceShape: Shape<MultusMirrorSourceArgs> = object({
  ...mirrorShape.fields,
  ingress: flag.optional(),
  egress: flag.optional(),
});

/** Options of the ovs-mirror-producer plugin, which you install yourself. It uses the bridge and the socket of `ovs`. */
export interface MultusMirrorProducerArgs {
  /** The mirrors that get a copy of the pod's packets. */
  readonly mirrors: MultusMirrorSourceArgs[];
}

export const mirrorProducerShape: Shape<MultusMirrorProducerArgs> = object({ mirrors: z.array(mirrorSourceShape) });

/** Options of the ovs-mirror-consumer plugin, which you install yourself. It uses the bridge and the socket of `ovs`. */
export interface MultusMirrorConsumerArgs {
  /** The mirrors whose packets the pod receives. A mirror has one consumer, so a second pod on the node cannot start. */
  readonly mirrors: MultusMirrorArgs[];
}

export const mirrorConsumerShape: Shape<MultusMirrorConsumerArgs> = object({ mirrors: z.array(mirrorShape) });
