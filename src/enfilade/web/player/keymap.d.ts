// What the head-up display reads, beyond `types.d.ts`.

interface Keymap {
  welcome: [byMouse: string, byTouch: string];
}
