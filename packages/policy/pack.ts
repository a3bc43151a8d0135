// The program of the ready pack in policy-pack/.
import { PolicyPack } from "@pulumi/policy";
import { policies } from ".";

new PolicyPack("podnet", { policies });
