// A 3D viewer whose picture a ray tracer can take over.

/** @import { Viewer3d } from "./viewer_3d.js" */

/** @param {Viewer3d} viewer @param {Contents} _contents @returns {Viewer} */
export const withTracers = (viewer, _contents) => viewer;
