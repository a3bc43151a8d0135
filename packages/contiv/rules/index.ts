import { checkHosts } from "../../core/host-rules";
import type { Checked, Report } from "../../core/report";
import { checkArgs } from "../../core/rules";
import type { ContivNetworkArgs } from "../args";
import { contivShape } from "../args/component";
import { type ContivSpec, toSpec } from "../spec";
import { checkApiProxy } from "./api-proxy";
import { checkBgp } from "./bgp";
import { checkGroups, checkTenants } from "./groups";
import { checkNetworks } from "./networks";
import { checkNodes } from "./nodes";
import { checkEndOfLife, checkSettings } from "./settings";

function rules(args: ContivNetworkArgs, spec: ContivSpec, report: Report): void {
  checkEndOfLife(args, spec, report);
  checkSettings(spec, report);
  checkHosts(args.nodes, args.ssh, report);
  checkNodes(args, spec, report);
  checkTenants(spec, report);
  checkNetworks(spec, report);
  checkGroups(spec, report);
  checkBgp(spec, report);
  checkApiProxy(args, report);
}

/** Finds all that netmaster would refuse or die of, and all that is legal but risky. */
export const checkContiv = (args: ContivNetworkArgs): Checked<ContivSpec> =>
  checkArgs(args, { shape: contivShape, toSpec, rules });
