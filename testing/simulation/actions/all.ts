import type { Action, PageAction } from "./action";
import { appActions } from "./app";
import { approvalActions } from "./approvals";
import { decisionActions } from "./decisions";
import { exceptionActions } from "./exceptions";
import { mappingActions } from "./mappings";
import { notificationActions } from "./notifications";
import { statementActions } from "./statements";

export const ACTIONS: Record<string, Action<never> | PageAction<never>> = {
  ...notificationActions,
  ...statementActions,
  ...mappingActions,
  ...appActions,
  ...exceptionActions,
  ...decisionActions,
  ...approvalActions,
};
