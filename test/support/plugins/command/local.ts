import { spawn } from "node:child_process";
import type { Runner } from "./lifecycle";

export const runLocally: Runner = (job) => {
  const { interpreter, dir, environment, stdin } = job.settings;
  const [program = "", ...args] = interpreter?.length ? interpreter : ["/bin/sh", "-c"];
  const child = spawn(program, [...args, job.command], {
    cwd: dir,
    env: { ...process.env, ...environment, ...job.previousOutput },
    signal: job.operation.signal,
  });
  job.capture("stdout", child.stdout);
  job.capture("stderr", child.stderr);
  child.stdin.on("error", () => undefined).end(stdin);

  return new Promise((resolve) => {
    child.on("error", (error) => resolve(error.message));
    child.on("close", (code, signal) => {
      if (code === 0) resolve(undefined);
      else resolve(signal ? `signal: ${signal === "SIGKILL" ? "killed" : signal}` : `exit status ${String(code)}`);
    });
  });
};
