// SHIM: import from portable.js instead.
import { clearness } from "./portable.js";

/** @typedef {{corners(): Vector[]} & import("./portable.js").PortalLink} PortalLink */
export { clearness };
