/** Made by vite.config.ts. */
declare module "virtual:first-frames" {
  const firstFrames: { example: string; report: import("tenon/worker").FrameReport };
  export default firstFrames;
}
