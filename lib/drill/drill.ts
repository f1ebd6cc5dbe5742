import assert from "node:assert/strict";
import { errorMessage } from "@/lib/log";
import type { Trial } from "@/lib/trial/installation";
import { verify } from "@/lib/verification/run";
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
export async function playScene(scene: Scene, trial: Trial): Promise<SceneResult> {
  const result: SceneResult = { claim: scene.claim, observations: [] };
  try {
    await scene.play(trial, (observation) => result.observations.push(observation));
    assert.deepEqual(
      (await verify(trial.ctx)).results.flatMap(({ findings }) => findings),
      [],
    );
    return result;
  } catch (error) {
    return { ...result, failure: errorMessage(error) };
  }
}
