import { sql } from "drizzle-orm";
import { exceptionKey } from "@/lib/intake/inbox/finish";
import { inStep, queryCheck } from "./contract/check";

export const notificationsCheck = queryCheck(
  "Each notification is finished, due, or owned by a person.",
  (cursor, only) => sql`
    select n.id as cursor, 'Notification ' || n.external_id as record, '/inbox/' || n.id as link,
      case
        when (select 1 from receipts where notification_id = n.id and id = n.id) is null then 'Its first receipt is missing.'
        when n.due_at is not null then null
        when n.state <> 'exception' then case
          when (select 1 from attempts where notification_id = n.id and outcome in ('applied', 'unchanged', 'ignored') limit 1) is null
            then format('It is %s, but no attempt finished it.', n.state)
        end
        when (
          select 1 from exceptions e join users owner on owner.id = e.owner_id
          where e.key = ${exceptionKey("")} || n.id and (e.status = 'closed' or owner.removed_at is null)
        ) is null then 'It failed, and nobody has an exception for it.'
      end as fault
    from notifications n where ${inStep(sql`n.id`, cursor, only)} order by n.id`,
  "notification",
);
