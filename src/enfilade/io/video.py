"""Video encoding with FFmpeg, through PyAV: RGB frames go in, and an MP4, WebM or GIF comes out.

Frames are encoded one at a time, so memory does not grow with a film's length. MP4 and WebM hold
YCbCr with 4:2:0 chroma subsampling, and WebM can hold alpha too. A GIF's frames are quantised to a
palette, and dithered.
"""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from enfilade.arrays import Array
from enfilade.errors import FileError
from enfilade.files import replacing
from enfilade.io.marks import mark_gif

# For each suffix, the codec and its options.
CODECS = {
    ".mp4": ("libx264", {"crf": "17", "profile": "high"}),
    ".webm": ("libvpx-vp9", {"crf": "22", "b": "0", "cpu-used": "3", "row-mt": "1"}),
    ".gif": ("gif", {}),
}
# Code points of ITU-T H.273. The pixels are sRGB, whose primaries are BT.709's but not its curve.
_BT709, _SRGB_CURVE, _STUDIO_RANGE = 1, 13, 1


def even(size: tuple[int, int]) -> tuple[int, int]:
    """Rounded up, since chroma subsampling keeps one colour for each square of four pixels."""
    return size[0] + size[0] % 2, size[1] + size[1] % 2


def write_video(
    path: Path,
    frames: Iterable[Array],
    size: tuple[int, int],
    fps: Fraction,
    has_alpha: bool = False,
) -> None:
    """`frames` are uint8 RGB, or for WebM perhaps RGBA. The file is written whole or not at all."""
    import av

    # PyAV's shared converter has threads, for which a forked child would wait for ever.
    converter = av.video.reformatter.VideoReformatter()
    suffix = path.suffix.lower()
    (codec, options), is_gif = CODECS[suffix], suffix == ".gif"
    fast_start = {"movflags": "+faststart"} if suffix == ".mp4" else {}  # to play as it downloads
    with replacing(path) as draft:
        try:
            with av.open(f"file:{draft}", "w", suffix[1:], fast_start) as container:
                stream: Any = container.add_stream(codec, fps, options)
                encoder = stream.codec_context
                if is_gif:
                    (encoder.width, encoder.height), encoder.pix_fmt = size, "pal8"
                else:
                    encoder.width, encoder.height = even(size)
                    encoder.pix_fmt = "yuva420p" if has_alpha else "yuv420p"
                    encoder.colorspace = encoder.color_primaries = _BT709
                    encoder.color_trc, encoder.color_range = _SRGB_CURVE, _STUDIO_RANGE
                for number, pixels in enumerate(frames):
                    frame = _with_palette(pixels) if is_gif else _as_yuv(pixels, converter)
                    frame.pts, frame.time_base = number, 1 / fps
                    container.mux(stream.encode(frame))
                container.mux(stream.encode())
        except av.FFmpegError as error:
            raise FileError(f"Cannot write {path}: {error.strerror}.") from None
        if is_gif:
            mark_gif(draft)


def _as_yuv(pixels: Array, converter: Any) -> Any:
    import av
    from av.video.reformatter import ColorRange, Colorspace, Interpolation

    padded = np.pad(pixels, [(0, side % 2) for side in pixels.shape[:2]] + [(0, 0)], "edge")
    has_alpha = pixels.shape[2] == 4
    return converter.reformat(
        av.VideoFrame.from_ndarray(padded, "rgba" if has_alpha else "rgb24"),
        format="yuva420p" if has_alpha else "yuv420p",
        dst_colorspace=Colorspace.ITU709,
        dst_color_range=ColorRange.MPEG,
        interpolation=Interpolation.AREA,
    )


def _with_palette(pixels: Array) -> Any:
    """Each frame gets its own 255 colours, so that none need wait for the others."""
    import av

    image = Image.fromarray(pixels)
    image = image.quantize(palette=image.quantize(255))  # only a given palette is dithered to
    colors = np.reshape(image.getpalette() or [], (-1, 3))
    palette = np.full((256, 4), 255, np.uint8)
    palette[: len(colors), 1:] = colors
    return av.VideoFrame.from_ndarray((np.array(image), palette), "pal8")  # type: ignore[arg-type]
