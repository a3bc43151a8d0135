import { once } from "node:events";
import { constants } from "node:os";
import type { Client, ClientChannel } from "ssh2";
import { dial } from "./dial";
import type { Job, Runner } from "./lifecycle";

export const runRemotely: Runner = async (job) => {
  const { connection, stdin } = job.settings;
  if (!connection) throw new Error("A remote.Command has no connection.");
  const client = await dial(connection, job.operation);
  try {
    return await new Promise((resolve, reject) => {
      setEnvironmentBeforeExec(client, job, reject);
      client.exec(job.command, (error, channel) => {
        if (error) reject(error);
        else resolve(finish(channel, job, stdin));
      });
    });
  } finally {
    client.end();
  }
};

async function finish(channel: ClientChannel, job: Job, stdin: string | undefined): Promise<string | undefined> {
  let failure: string | undefined = "wait: remote command exited without exit status or exit signal";
  channel.on("exit", (code: number | null, signal?: NodeJS.Signals) => {
    if (signal)
      failure = `Process exited with status ${128 + constants.signals[signal]} from signal ${signal.slice(3)}`;
    else failure = code === 0 ? undefined : `Process exited with status ${String(code)}`;
  });
  job.capture("stdout", channel);
  job.capture("stderr", channel.stderr);
  channel.end(stdin);
  await Promise.all([once(channel, "close"), once(channel.stderr, "end")]);
  return failure;
}

type Reply = (failed: unknown) => void;

/** The parts of ssh2's client that its public API hides. */
interface Internals {
  _chanMgr: { _channels: Record<number, { _callbacks: Reply[] }> };
  _protocol: {
    env(channel: number, name: string, value: string, wantReply: boolean): void;
    exec(channel: number, command: string, wantReply: boolean): void;
  };
}

/**
 * ssh2 sends variables without asking whether the server took them, while the real provider fails or warns when it
 * did not. So the request to execute is held back until each variable has had its answer.
 */
function setEnvironmentBeforeExec(client: Client, job: Job, fail: (error: unknown) => void): void {
  const { _protocol: protocol, _chanMgr: channels } = client as unknown as Internals;
  const exec = protocol.exec.bind(protocol);

  protocol.exec = (channel, command, wantReply) => {
    const replies = Object.values(channels._channels)[0]?._callbacks ?? [];
    const heldBack = replies.splice(0);
    const isRefused = (name: string, value: string) =>
      new Promise((resolve) => {
        replies.push(resolve);
        protocol.env(channel, name, value, true);
      });
    setEnvironment(job, isRefused).then(() => {
      replies.push(...heldBack);
      exec(channel, command, wantReply);
    }, fail);
  };
}

async function setEnvironment(job: Job, isRefused: (name: string, value: string) => Promise<unknown>): Promise<void> {
  const complaint = (name: string) => `Unable to set '${name}'. The SSH server's AcceptEnv does not allow it.`;
  for (const [name, value] of Object.entries(job.settings.environment ?? {})) {
    if (!(await isRefused(name, value))) continue;
    await job.operation.log("error", complaint(name));
    throw new Error(`could not set environment variable "${name}": ssh: setenv failed`);
  }
  for (const [name, value] of Object.entries(job.previousOutput)) {
    if (await isRefused(name, value)) await job.operation.log("warning", complaint(name));
  }
}
