// Makes the WebGPU objects that descriptors stand for, as `gpu/objects.py` does. Pipelines and
// whatever holds data are made ahead, by `prepare`; all else is made when it is first used.

import { Playback } from "./playback.js";
import { range } from "./vectors.js";

/** @import { Archive } from "./archive.js" */

// Our shaders take derivatives only where all of a pixel's neighbours do, but browsers cannot tell.
const PREAMBLE = "diagnostic(off, derivative_uniformity);\n";
const CLEARED = /** @type {const} */ ({ loadOp: "clear", storeOp: "store" });

/** @type {(descriptor: Descriptor, flags: Descriptor, ...more: string[]) => number} */
const usageOf = ({ usage }, flags, ...more) =>
  [...usage.split("|"), ...more].reduce((bits, name) => bits | flags[name], 0);

/** @type {(value: Descriptor, found?: Set<Descriptor>) => Set<Descriptor>} */
export function allUnder(value, found = new Set()) {
  const isNumbers = Array.isArray(value) && typeof value[0] === "number";
  if (value !== null && typeof value === "object" && !isNumbers && !found.has(value)) {
    found.add(value);
    for (const part of Object.values(value)) allUnder(part, found);
  }
  return found;
}

/** @param {string} src @param {number} resizeWidth @param {number} resizeHeight */
async function bitmapOf(src, resizeWidth, resizeHeight) {
  const image = Object.assign(new Image(), { src });
  await image.decode();
  return createImageBitmap(image, { resizeWidth, resizeHeight });
}

/** @type {(d: Descriptor) => boolean} */
const isMadeAhead = ({ kind, data }) =>
  ["RenderPipeline", "ComputePipeline", "Playback"].includes(kind) ||
  (kind === "Buffer" && data) ||
  (kind === "Texture" && data.length);

export class Objects {
  /** @type {Map<Descriptor, Descriptor>} */
  made = new Map();
  /** What `prepare` has begun to make. @type {Map<Descriptor, Promise<void>>} */
  loads = new Map();
  /** What must be made again when the picture's size changes. @type {Set<Descriptor>} */
  sized = new Set();
  /** @type {Descriptor[]} */
  making = [];
  /** By their entries' JSON, since rooms share many. @type {Map<string, GPUBindGroupLayout>} */
  layouts = new Map();
  /** @type {Size} */
  size = [1, 1];

  /** @param {GPUDevice} device @param {Archive} archive */
  constructor(device, archive) {
    this.device = device;
    this.archive = archive;
  }

  /** Unpack and compile all that something needs. @param {unknown} root */
  async prepare(root) {
    const due = this.toLoad(root);
    for (const each of due) if (!this.loads.has(each)) this.loads.set(each, this.load(each));
    await Promise.all(due.map((each) => this.loads.get(each)));
  }

  /** @param {unknown} root */
  toLoad(root) {
    return [...allUnder(root)].filter(isMadeAhead);
  }

  /** @param {Descriptor} d */
  async load(d) {
    if (d.kind === "Buffer") {
      this.device.queue.writeBuffer(this.get(d), 0, await this.archive.array(d.data));
    } else if (d.kind === "Texture") {
      for (const [mip, level] of d.data.entries()) await this.upload(d, mip, level);
      if (d.halving) await this.drawMips(d);
    } else if (d.kind === "Playback") {
      const arrays = await Promise.all(d.arrays.map(this.archive.array, this.archive));
      this.made.set(d, new Playback(d, arrays));
    } else {
      this.made.set(d, await this.pipeline(d));
    }
  }

  /** Free the buffers and textures that only `root` needs. @param {unknown} root @param {unknown} kept */
  forget(root, kept) {
    const needed = allUnder(kept);
    for (const each of allUnder(root)) {
      if (!needed.has(each)) this.drop(each);
    }
  }

  /** @param {Size} size */
  resize(size) {
    if (size.join() === this.size.join()) return;
    this.size = size;
    for (const descriptor of this.sized) this.drop(descriptor);
  }

  /** @param {Descriptor} descriptor */
  drop(descriptor) {
    this.made.get(descriptor)?.destroy?.();
    this.made.delete(descriptor);
    this.loads.delete(descriptor);
    this.sized.delete(descriptor);
  }

  /** @param {Descriptor} descriptor @returns {Descriptor} */
  get(descriptor) {
    if (!this.made.has(descriptor)) {
      this.making.push(descriptor);
      this.made.set(descriptor, this.make(descriptor));
      this.making.pop();
    }
    if (this.sized.has(descriptor)) for (const user of this.making) this.sized.add(user);
    return this.made.get(descriptor);
  }

  /** @param {GPURenderPassEncoder | GPURenderBundleEncoder} encoder @param {Descriptor} draw */
  draw(encoder, draw) {
    encoder.setPipeline(this.get(draw.pipeline));
    for (const [index, group] of draw.groups.entries())
      encoder.setBindGroup(index, this.get(group));
    for (const [slot, buffer] of draw.vertices.entries())
      encoder.setVertexBuffer(slot, this.get(buffer));
    if (draw.indices) {
      encoder.setIndexBuffer(this.get(draw.indices), "uint32");
      encoder.drawIndexed(draw.count, draw.instances, draw.first, 0, draw.firstInstance);
    } else {
      encoder.draw(draw.count, draw.instances, draw.first, draw.firstInstance);
    }
  }

  /** @param {Descriptor} d */
  make(d) {
    const { device } = this;
    switch (d.kind) {
      case "Buffer":
        return device.createBuffer({ size: d.size, usage: usageOf(d, GPUBufferUsage, "COPY_DST") });
      case "Slice":
        return { buffer: this.get(d.buffer), offset: d.offset, size: d.size };
      case "Texture":
        return this.texture(d);
      case "View":
        return this.get(d.texture).createView({
          dimension: d.dimension,
          ...(d.layer === null ? {} : { baseArrayLayer: d.layer, arrayLayerCount: 1 }),
          ...(d.mip === null ? {} : { baseMipLevel: d.mip, mipLevelCount: 1 }),
        });
      case "Sampler":
        return device.createSampler(d.options);
      case "BindGroup":
        return this.bindGroup(d.layout, d.resources);
      default:
        return this.bundle(d.draws);
    }
  }

  /** @param {Descriptor[]} layout @param {Descriptor[]} resources */
  bindGroup(layout, resources) {
    const entries = resources.map((each, n) => ({
      binding: layout[n].binding,
      resource: each.kind === "Buffer" ? { buffer: this.get(each) } : this.get(each),
    }));
    return this.device.createBindGroup({ layout: this.layout(layout), entries });
  }

  /** @param {Descriptor} d */
  texture(d) {
    if (!d.size) this.sized.add(d);
    const isDrawn = d.halving || d.data.some((/** @type {Packed} */ level) => level.image);
    const zoom = Math.ceil(2 ** (d.mips - 1) / Math.max(...this.size));
    return this.device.createTexture({
      size: d.size ?? this.size.map((side) => zoom * side),
      format: d.format,
      usage: usageOf(d, GPUTextureUsage, ...(isDrawn ? ["RENDER_ATTACHMENT"] : [])),
      mipLevelCount: d.mips,
      sampleCount: d.samples,
    });
  }

  /** @param {Descriptor} d @param {number} mipLevel @param {Packed & {address?: string}} level */
  async upload(d, mipLevel, level) {
    const [width, height] = [0, 1].map((axis) => Math.max(d.size[axis] >> mipLevel, 1));
    const [target, { queue }] = [{ texture: this.get(d), mipLevel }, this.device];
    if (level.image || level.address) {
      const { address } = level;
      const source = await (address ? bitmapOf(address, width, height) : this.archive.image(level));
      queue.copyExternalImageToTexture({ source }, target, [width, height]);
      source.close();
    } else {
      const bytes = await this.archive.array(level);
      const layout = { bytesPerRow: bytes.length / height / d.size[2], rowsPerImage: height };
      queue.writeTexture(target, bytes, layout, [width, height, d.size[2]]);
    }
  }

  /** Each of a texture's smaller levels, from the one before it. @param {Descriptor} d */
  async drawMips(d) {
    await this.prepare(d.halving);
    const [{ device }, pipeline] = [this, this.get(d.halving)];
    const [encoder, layout] = [
      device.createCommandEncoder(),
      this.layout(d.halving.shader.layouts[0]),
    ];
    const levels = range(d.mips).map((baseMipLevel) =>
      this.get(d).createView({ baseMipLevel, mipLevelCount: 1 }),
    );
    for (const [larger, view] of levels.slice(1).entries()) {
      const entries = [{ binding: 0, resource: levels[larger] }];
      const pass = encoder.beginRenderPass({ colorAttachments: [{ view, ...CLEARED }] });
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
      pass.draw(3);
      pass.end();
    }
    device.queue.submit([encoder.finish()]);
  }

  /** @param {Descriptor[]} draws */
  bundle(draws) {
    const { targets, depthStencil, samples } = draws[0].pipeline;
    const encoder = this.device.createRenderBundleEncoder({
      colorFormats: targets.map((/** @type {GPUColorTargetState} */ target) => target.format),
      depthStencilFormat: depthStencil?.format,
      sampleCount: samples,
    });
    for (const draw of draws) this.draw(encoder, draw);
    return encoder.finish();
  }

  /** @param {Descriptor} entries */
  layout(entries) {
    const key = JSON.stringify(entries);
    const layout = this.layouts.get(key) ?? this.device.createBindGroupLayout({ entries });
    this.layouts.set(key, layout);
    return layout;
  }

  /** @param {Descriptor} d */
  pipeline(d) {
    const [{ device }, code] = [this, PREAMBLE + d.shader.code];
    const module = device.createShaderModule({ code });
    const bindGroupLayouts = d.shader.layouts.map(this.layout, this);
    const layout = device.createPipelineLayout({ bindGroupLayouts });
    if (d.kind === "ComputePipeline")
      return device.createComputePipelineAsync({ layout, compute: { module } });
    return device.createRenderPipelineAsync({
      layout,
      vertex: { module, buffers: d.buffers },
      fragment: code.includes("@fragment") ? { module, targets: d.targets } : undefined,
      primitive: d.primitive,
      depthStencil: d.depthStencil ?? undefined,
      multisample: { count: d.samples },
    });
  }
}
