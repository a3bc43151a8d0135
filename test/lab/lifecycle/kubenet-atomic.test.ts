import { atomicMesh } from "../../support/sites";
import { describeLifecycle } from "./scenarios";

describeLifecycle(atomicMesh);
