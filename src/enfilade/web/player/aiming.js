// SHIM: import from portable.js instead.
import { aim } from "./portable.js";

export { aim };
