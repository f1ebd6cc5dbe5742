import assert from "node:assert/strict";
import { errorMessage } from "@/lib/kernel/log";
import { verify } from "@/lib/oversight/verification/run";
import type { Scratch } from "@/tools/scratch/installation";
import { afterAcceptanceScene, afterReceiptScene, midChangeScene } from "./crash-scenes";
import { repeatScene, replayScene } from "./inbox-scenes";
import type { Scene } from "./scene";
import { topUpScene } from "./top-up-scene";

export const SCENES: Record<string, Scene> = {
  repeat: repeatScene,
  "after-receipt": afterReceiptScene,
  "after-acceptance": afterAcceptanceScene,
  "mid-change": midChangeScene,
  "top-up": topUpScene,
  replay: replayScene,
};

export interface SceneResult {
  claim: string;
  observations: string[];
  /** Absent if it passed. */
  failure?: string;
}

/** Plays a scene, and then verifies the books that it leaves. */
export async function playScene(scene: Scene, scratch: Scratch): Promise<SceneResult> {
  const result: SceneResult = { claim: scene.claim, observations: [] };
  try {
    await scene.play(scratch, (observation) => result.observations.push(observation));
    assert.deepEqual(
      (await verify(scratch.ctx)).results.flatMap(({ findings }) => findings),
      [],
    );
    return result;
  } catch (error) {
    return { ...result, failure: errorMessage(error) };
  }
}
