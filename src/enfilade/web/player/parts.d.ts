// What `archive.py` writes, beside the types in `types.d.ts`.

/** Stands for a value that `Archive.open` unpacks. */
interface Part {
  part: number;
}
