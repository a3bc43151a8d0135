import { once } from "node:events";
import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import { EngineService } from "@pulumi/pulumi/proto/engine_grpc_pb";
import type { LogRequest } from "@pulumi/pulumi/proto/engine_pb";
import { ResourceProviderClient } from "@pulumi/pulumi/proto/provider_grpc_pb";
import * as rpc from "@pulumi/pulumi/proto/provider_pb";
import { Empty } from "google-protobuf/google/protobuf/empty_pb";
import { channelOptions, decode, encode } from "../../support/plugins/server";
import type { Properties } from "../../support/plugins/values";
import { start } from "../../../tools/run";

type Method = "configure" | "check" | "diff" | "create" | "update" | "delete" | "read";

/** Plays the engine for one resource named "step" of a plugin, call by call. */
export async function startPlugin(executable: string, type: string) {
  const logs: string[] = [];
  const engine = new grpc.Server();
  engine.addService(EngineService, {
    log: (call: grpc.ServerUnaryCall<LogRequest, Empty>, reply: grpc.sendUnaryData<Empty>) => {
      const level = ["debug", "info", "warning", "error"][call.request.getSeverity()] ?? "";
      if (level !== "debug") logs.push(`${level}: ${call.request.getMessage()}`);
      reply(null, new Empty());
    },
  });
  const enginePort = await promisify(engine.bindAsync.bind(engine))(
    "127.0.0.1:0",
    grpc.ServerCredentials.createInsecure(),
  );

  const plugin = start(executable, [`127.0.0.1:${enginePort}`], { env: { SSH_AUTH_SOCK: undefined } });
  const [port] = (await once(plugin.child.stdout ?? plugin.child, "data")) as [string];
  const client = new ResourceProviderClient(
    `127.0.0.1:${port.trim()}`,
    grpc.credentials.createInsecure(),
    channelOptions,
  );
  const call = <Response>(method: Method, request: unknown) =>
    promisify(
      client[method].bind(client) as unknown as (request: unknown, done: grpc.requestCallback<Response>) => void,
    )(request).then(
      (response) => response as Response,
      (error: unknown) => Promise.reject(new Error((error as grpc.ServiceError).details)),
    );

  const settings = new rpc.ConfigureRequest().setAcceptsecrets(true).setAcceptresources(true).setArgs(encode({}));
  const configured = await call<rpc.ConfigureResponse>("configure", settings.setSendsOldInputs(true));
  const urn = `urn:pulumi:test::test::${type}::step`;
  const id = "step0a1b2c3d";

  return {
    logs,
    configured: configured.toObject(),
    async check(inputs: Properties) {
      const request = new rpc.CheckRequest().setUrn(urn).setOlds(encode({})).setNews(encode(inputs));
      const response = await call<rpc.CheckResponse>("check", request);
      return { inputs: decode(response.getInputs()), failures: response.toObject().failuresList };
    },
    async diff(olds: Properties, news: Properties) {
      const state = encode({ ...olds, stdout: "", stderr: "" });
      const request = new rpc.DiffRequest().setUrn(urn).setId(id).setOlds(state).setOldInputs(encode(olds));
      return (await call<rpc.DiffResponse>("diff", request.setNews(encode(news)))).toObject();
    },
    async create(inputs: Properties, preview = false) {
      const request = new rpc.CreateRequest().setUrn(urn).setProperties(encode(inputs)).setPreview(preview);
      const response = await call<rpc.CreateResponse>("create", request);
      return { id: response.getId(), state: decode(response.getProperties()) };
    },
    async update(state: Properties, inputs: Properties, preview = false) {
      const { stdout, stderr, ...oldInputs } = state;
      const request = new rpc.UpdateRequest()
        .setUrn(urn)
        .setId(id)
        .setOlds(encode(state))
        .setOldInputs(encode(oldInputs));
      const response = await call<rpc.UpdateResponse>("update", request.setNews(encode(inputs)).setPreview(preview));
      return decode(response.getProperties());
    },
    async read(state: Properties, inputs: Properties) {
      const request = new rpc.ReadRequest()
        .setUrn(urn)
        .setId(id)
        .setProperties(encode(state))
        .setInputs(encode(inputs));
      const response = await call<rpc.ReadResponse>("read", request);
      return { state: decode(response.getProperties()), inputs: decode(response.getInputs()) };
    },
    async delete(state: Properties) {
      await call("delete", new rpc.DeleteRequest().setUrn(urn).setId(id).setProperties(encode(state)));
    },
    async stop() {
      client.close();
      plugin.child.kill("SIGKILL");
      await plugin.done;
      engine.forceShutdown();
    },
  };
}

export type PluginClient = Awaited<ReturnType<typeof startPlugin>>;
