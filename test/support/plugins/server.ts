// The gRPC side of a STAND-IN plugin. It loads the SDK's protocol files only, because it starts on every pulumi call.
import * as grpc from "@grpc/grpc-js";
import { EngineClient } from "@pulumi/pulumi/proto/engine_grpc_pb";
import { LogRequest, LogSeverity } from "@pulumi/pulumi/proto/engine_pb";
import { PluginInfo } from "@pulumi/pulumi/proto/plugin_pb";
import { ResourceProviderService } from "@pulumi/pulumi/proto/provider_grpc_pb";
import * as rpc from "@pulumi/pulumi/proto/provider_pb";
import { Empty } from "google-protobuf/google/protobuf/empty_pb";
import { Struct, type JavaScriptValue } from "google-protobuf/google/protobuf/struct_pb";
import type { Properties } from "./values";

export type ChangeKind = keyof typeof rpc.PropertyDiff.Kind;
/** By property path. */
export type Changes = Record<string, ChangeKind>;

export interface Operation {
  name: string;
  preview: boolean;
  /** Fires when the deployment is cancelled or the step's custom timeout passes. */
  signal: AbortSignal;
  log(level: "status" | "warning" | "error", message: string): Promise<void>;
}

export interface ResourceType {
  check(inputs: Properties): { inputs: Properties; failures?: Record<string, string> };
  diff(state: Properties, inputs: Properties): Changes;
  create(inputs: Properties, operation: Operation): Promise<{ id: string; state: Properties }>;
  update(state: Properties, inputs: Properties, operation: Operation): Promise<Properties>;
  delete(state: Properties, operation: Operation): Promise<void>;
}

export const channelOptions = { "grpc.max_receive_message_length": 400 * 1024 * 1024, "grpc.enable_http_proxy": 0 };
const severities = { status: LogSeverity.INFO, warning: LogSeverity.WARNING, error: LogSeverity.ERROR };

export const decode = (struct: Struct | undefined): Properties => struct?.toJavaScript() ?? {};

export function encode(properties: Properties): Struct {
  // The round trip drops undefined members, which a Struct cannot hold.
  return Struct.fromJavaScript(JSON.parse(JSON.stringify(properties)) as Record<string, JavaScriptValue>);
}

function unary<Request, Response>(handle: (request: Request) => Response | Promise<Response>) {
  return (call: grpc.ServerUnaryCall<Request, Response>, reply: grpc.sendUnaryData<Response>) => {
    Promise.resolve(call.request)
      .then(handle)
      .then(
        (response) => reply(null, response),
        (error: unknown) => reply({ code: grpc.status.UNKNOWN, details: (error as Error).message }),
      );
  };
}

function diffResponse(changes: Changes): rpc.DiffResponse {
  const entries = Object.entries(changes);
  const topLevel = (list: typeof entries) => [...new Set(list.map(([path]) => path.replace(/[.[].*/s, "")))];
  const { DIFF_SOME, DIFF_NONE } = rpc.DiffResponse.DiffChanges;
  const response = new rpc.DiffResponse()
    .setHasdetaileddiff(true)
    .setChanges(entries.length > 0 ? DIFF_SOME : DIFF_NONE)
    .setDiffsList(topLevel(entries))
    .setReplacesList(topLevel(entries.filter(([, kind]) => kind.endsWith("_REPLACE"))));
  for (const [path, kind] of entries) {
    response.getDetaileddiffMap().set(path, new rpc.PropertyDiff().setKind(rpc.PropertyDiff.Kind[kind]));
  }
  return response;
}

function handlers(version: string, types: Record<string, ResourceType>, engineAddress: string) {
  const cancellation = new AbortController();
  let engine: EngineClient | undefined;

  const typeOf = (request: { getUrn(): string }): ResourceType => {
    const token = request.getUrn().split("::")[2]?.split("$").at(-1) ?? "";
    const type = types[token];
    if (!type) throw new Error(`The stand-in plugin has no ${token}. Name a folder of real plugins in PODNET_PLUGINS.`);
    return type;
  };

  const operation = (request: { getUrn(): string; getTimeout(): number }, preview: boolean): Operation => {
    const urn = request.getUrn();
    const timeouts = request.getTimeout() > 0 ? [AbortSignal.timeout(request.getTimeout() * 1000)] : [];
    return {
      name: urn.split("::").slice(3).join("::"),
      preview,
      signal: AbortSignal.any([cancellation.signal, ...timeouts]),
      log: (level, message) => {
        const entry = new LogRequest().setUrn(urn).setMessage(message).setSeverity(severities[level]);
        const client = (engine ??= new EngineClient(engineAddress, grpc.credentials.createInsecure(), channelOptions));
        return new Promise((resolve) => client.log(entry.setEphemeral(level === "status"), () => resolve()));
      },
    };
  };

  return {
    getPluginInfo: unary(() => new PluginInfo().setVersion(version)),
    checkConfig: unary((request: rpc.CheckRequest) => new rpc.CheckResponse().setInputs(request.getNews())),
    diffConfig: unary(() => diffResponse({})),
    configure: unary(() =>
      new rpc.ConfigureResponse()
        .setAcceptsecrets(true)
        .setSupportspreview(true)
        .setAcceptresources(true)
        .setAcceptoutputs(true),
    ),
    cancel: unary(() => {
      cancellation.abort();
      return new Empty();
    }),
    check: unary((request: rpc.CheckRequest) => {
      const { inputs, failures = {} } = typeOf(request).check(decode(request.getNews()));
      const list = Object.entries(failures).map(([name, why]) =>
        new rpc.CheckFailure().setProperty(name).setReason(why),
      );
      return new rpc.CheckResponse().setInputs(encode(inputs)).setFailuresList(list);
    }),
    diff: unary((request: rpc.DiffRequest) =>
      diffResponse(typeOf(request).diff(decode(request.getOlds()), decode(request.getNews()))),
    ),
    create: unary(async (request: rpc.CreateRequest) => {
      const inputs = decode(request.getProperties());
      const { id, state } = await typeOf(request).create(inputs, operation(request, request.getPreview()));
      return new rpc.CreateResponse().setId(id).setProperties(encode(state));
    }),
    read: unary((request: rpc.ReadRequest) =>
      new rpc.ReadResponse()
        .setId(request.getId())
        .setProperties(request.getProperties())
        .setInputs(request.getInputs()),
    ),
    update: unary(async (request: rpc.UpdateRequest) => {
      const [olds, news] = [decode(request.getOlds()), decode(request.getNews())];
      const state = await typeOf(request).update(olds, news, operation(request, request.getPreview()));
      return new rpc.UpdateResponse().setProperties(encode(state));
    }),
    delete: unary(async (request: rpc.DeleteRequest) => {
      await typeOf(request).delete(decode(request.getProperties()), operation(request, false));
      return new Empty();
    }),
  };
}

/** Serves the given resource types, by type token, until the engine ends this process or dies. */
export function serve(version: string, types: Record<string, ResourceType>): void {
  const server = new grpc.Server(channelOptions);
  const engineAddress = process.argv.at(-1) ?? "";
  server.addService(ResourceProviderService, handlers(version, types, engineAddress));
  server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) => {
    if (error) throw error;
    process.stdout.write(`${port}\n`);
  });

  const engineProcess = process.ppid;
  setInterval(() => {
    if (process.ppid !== engineProcess) process.exit(1);
  }, 1000);
}
