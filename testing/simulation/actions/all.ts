import type { Dice } from "../model/dice";
import type { Truth } from "../model/truth";
import type { World } from "../world";
import { appActions } from "./app";
import { approvalActions } from "./approvals";
import { bankActions } from "./bank";
import { decisionActions } from "./decisions";
import { exceptionActions } from "./exceptions";
import { mappingActions } from "./mappings";
import { notificationActions } from "./notifications";
import { statementActions } from "./statements";

/** An action, whatever its steps hold. */
interface AnyAction {
  plan(dice: Dice, truth: Truth): { tick: number }[];
  open?(world: World, step: never): Promise<unknown>;
  act(world: World, step: never): Promise<unknown>;
}

export const ACTIONS: Record<string, AnyAction> = {
  ...notificationActions,
  ...statementActions,
  ...mappingActions,
  ...appActions,
  ...exceptionActions,
  ...decisionActions,
  ...approvalActions,
  ...bankActions,
};
