import { hostAddress, port } from "./fields";
import { input, object } from "./shape";

/** Where nodes reach the API server without its Service. Each component has an interface of its own for it. */
export const apiServerShape = object({ host: input(hostAddress), port: port.optional() });
