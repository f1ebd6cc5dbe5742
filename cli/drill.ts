import { version } from "@/package.json";
import { playScene, SCENES, type SceneResult } from "@/tools/drill/drill";
import { prepareScratch } from "@/tools/scratch/installation";
import { EXIT, UsageError } from "./exit-codes";
import { endProgress, progress, report, type OutputOptions } from "./output";
import { describeScene, QUITTANCE, scratchServer } from "./scratch";
import { stopSignal } from "./stop-signal";

/** Each scene gets a scratch database of its own. */
export async function drill(names: string[], options: OutputOptions): Promise<void> {
  const scenes = (names.length > 0 ? names : Object.keys(SCENES)).map((name) => {
    const scene = Object.hasOwn(SCENES, name) ? SCENES[name] : undefined;
    if (!scene)
      throw new UsageError(`There is no demonstration "${name}". There are: ${Object.keys(SCENES).join(", ")}.`);
    return scene;
  });
  const server = await scratchServer();
  const interruption = new AbortController();
  void stopSignal().then(() => interruption.abort(new Error("The drill was interrupted.")));
  const results: SceneResult[] = [];
  let database = "";
  try {
    for (const scene of scenes) {
      interruption.signal.throwIfAborted();
      progress(scene.claim);
      const scratch = await prepareScratch(server.databaseUrl, QUITTANCE);
      try {
        const [about] = await scratch.sql<
          { text: string }[]
        >`select format('PostgreSQL %s, fsync %s, synchronous_commit %s',
          current_setting('server_version'), current_setting('fsync'), current_setting('synchronous_commit')) as text`;
        database = about?.text ?? "";
        results.push(await playScene(scene, scratch));
      } finally {
        await scratch.remove();
      }
    }
  } finally {
    endProgress();
    await server.remove();
  }

  const at = new Date().toISOString();
  const passed = results.filter(({ failure }) => !failure).length;
  const heading = `Quittance ${version}: drill of ${at}\nNode ${process.version}; ${database}`;
  const closing = `${passed} of ${results.length} passed. One passes only if the books also verify afterwards.`;
  report(options, { version, at, database, results }, [heading, ...results.map(describeScene), closing].join("\n\n"));
  if (passed < results.length) process.exitCode = EXIT.needsAttention;
}
