// Encodes and submits commands (render passes, dispatches and copies), as `gpu/runner.py` does. It
// knows nothing of what they are for, and so serves the rasteriser and the 2D renderers alike.

import { Objects } from "./objects.js";

const MAX_PASSES = 256; // in one submission: Metal loses the device above about 1,360

export class Runner extends Objects {
  /** @param {Descriptor} buffer @param {Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>} numbers */
  write(buffer, numbers) {
    this.device.queue.writeBuffer(this.get(buffer), 0, numbers);
  }

  /**
   * Wait for the device, and copy so many bytes from the start of a buffer, or of a table's texture.
   * @param {Descriptor} source @param {number} bytes
   */
  async read(source, bytes) {
    const isBuffer = source.kind === "Buffer";
    const [width, height] = isBuffer ? [0, 0] : source.texture.size;
    const [size, { device }] = [isBuffer ? bytes : 16 * width * height, this];
    const buffer = device.createBuffer({
      size,
      usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
    });
    const encoder = device.createCommandEncoder();
    if (isBuffer) encoder.copyBufferToBuffer(this.get(source), 0, buffer, 0, size);
    else {
      const texture = this.get(source.texture);
      encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 16 * width }, [
        width,
        height,
      ]);
    }
    device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(GPUMapMode.READ);
    const copy = buffer.getMappedRange().slice(0, bytes);
    buffer.destroy();
    return copy;
  }

  /**
   * Fill a table's texture (see `shading/rows.py`). One that is too small is made again.
   * @param {Descriptor} view @param {Float32Array | Uint32Array} numbers
   */
  writeRows(view, numbers) {
    const [{ texture }, [width, room]] = [view, view.texture.size];
    const height = Math.max(Math.ceil(numbers.length / (4 * width)), 1);
    if (height > room) {
      this.dropWithUsers([texture]);
      texture.size = [width, height, 1];
    }
    const words = new Uint32Array(4 * width * height);
    words.set(new Uint32Array(numbers.buffer, numbers.byteOffset, numbers.length));
    const target = { texture: this.get(texture) };
    this.device.queue.writeTexture(target, words, { bytesPerRow: 16 * width }, [width, height]);
  }

  /** Free some buffers or textures, and all that was made of them or of any other that is gone. @param {Descriptor[]} resources */
  dropWithUsers(resources) {
    for (const each of resources) this.drop(each);
    for (const each of this.made.keys()) {
      const isMadeOfOne = each.kind === "View" || each.kind === "Slice";
      const parts = isMadeOfOne ? [each.texture ?? each.buffer] : (each.resources ?? []);
      if (!parts.every(this.made.has, this.made)) this.drop(each);
    }
  }

  /** The tracers use some of what the rasteriser forgets. @param {unknown} root @param {unknown} kept */
  forget(root, kept) {
    super.forget(root, kept);
    this.dropWithUsers([]);
  }

  /** @param {Descriptor} playback @param {number} time */
  play(playback, time) {
    const [{ target }, { queue }] = [playback, this.device];
    const words = this.get(playback).changedTo(time);
    if (!words) return;
    if (target.kind === "Slice") queue.writeBuffer(this.get(target.buffer), target.offset, words);
    else {
      const layout = { bytesPerRow: words.byteLength / target.size[1] };
      queue.writeTexture({ texture: this.get(target) }, words, layout, target.size);
    }
  }

  /** @param {Descriptor[]} commands */
  run(commands) {
    for (let first = 0; first < commands.length; first += MAX_PASSES)
      this.submit(commands.slice(first, first + MAX_PASSES));
  }

  /** @param {Descriptor[]} commands */
  submit(commands) {
    const encoder = this.device.createCommandEncoder();
    for (const command of commands) {
      if (command.kind === "RenderPass") this.render(encoder, command);
      else if (command.kind === "Dispatch") this.dispatch(encoder, command);
      else {
        const texture = this.get(command.texture);
        const source = { buffer: this.get(command.buffer), bytesPerRow: 16 * texture.width };
        encoder.copyBufferToTexture(source, { texture }, [texture.width, command.rows]);
      }
    }
    this.device.queue.submit([encoder.finish()]);
  }

  /**
   * `workgroups` is a count, or a buffer that holds one. 0 means a thread for each pixel.
   * @param {GPUCommandEncoder} encoder @param {Descriptor} dispatch
   */
  dispatch(encoder, { pipeline, groups, workgroups }) {
    const pass = encoder.beginComputePass();
    pass.setPipeline(this.get(pipeline));
    for (const [index, group] of groups.entries()) pass.setBindGroup(index, this.get(group));
    if (workgroups.kind === "Buffer") pass.dispatchWorkgroupsIndirect(this.get(workgroups), 0);
    else pass.dispatchWorkgroups(workgroups || Math.ceil((this.size[0] * this.size[1]) / 64));
    pass.end();
  }

  /** @param {GPUCommandEncoder} encoder @param {Descriptor} renderPass */
  render(encoder, { draws, color, resolve, depth, clear, scissor }) {
    const [loadOp, storeOp] = [clear ? "clear" : "load", "store"];
    /** @type {Descriptor} */
    const attachments = { colorAttachments: [] };
    if (color) {
      const [view, resolveTarget] = [this.get(color), resolve ? this.get(resolve) : undefined];
      const clearValue = clear ?? undefined;
      attachments.colorAttachments = [{ view, resolveTarget, loadOp, storeOp, clearValue }];
    }
    if (depth) {
      const ops = { depthClearValue: 1, depthLoadOp: loadOp, depthStoreOp: storeOp };
      if (depth.texture.format.includes("stencil"))
        Object.assign(ops, { stencilLoadOp: loadOp, stencilStoreOp: storeOp });
      attachments.depthStencilAttachment = { view: this.get(depth), ...ops };
    }
    const pass = encoder.beginRenderPass(attachments);
    if (scissor) pass.setScissorRect(scissor[0], scissor[1], scissor[2], scissor[3]);
    for (const draw of draws) {
      if (draw.kind === "Reference") pass.setStencilReference(draw.value);
      else if (draw.kind === "Draw") this.draw(pass, draw);
      else if (draw.draws.length) {
        // Firefox gives the driver the stencil's reference along with a pipeline, but not with one
        // in a bundle. Without this, Vulkan's reference would be undefined.
        pass.setPipeline(this.get(draw.draws[0].pipeline));
        pass.executeBundles([this.get(draw)]);
      }
    }
    pass.end();
  }
}

/** @type {(inputs: Inputs, values: Values) => Float32Array<ArrayBuffer>} */
export function packInputs(inputs, values) {
  const numbers = new Float32Array(inputs.buffer.size / 4);
  for (const [name, [row]] of Object.entries(inputs.places))
    numbers.set([values[name] ?? 0].flat(), 4 * row);
  return numbers;
}
