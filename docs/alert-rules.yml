# Example Prometheus rules, for a scrape job named quittance. Every web process reports the same figures, hence max().
groups:
  - name: quittance
    rules:
      - alert: QuittanceDown
        expr: max(up{job="quittance"}) == 0
        for: 2m
        labels: { severity: page }
        annotations: { summary: "No Quittance process answers, or none reaches the database." }

      - alert: QuittanceCannotStore
        expr: sum(rate(quittance_intake_replies_total{status="503"}[5m])) > 0
        for: 10m
        labels: { severity: page }
        annotations: { summary: "Intake is answering 503. Providers will retry only for so long." }

      - alert: QuittanceWorkerStopped
        expr: max(quittance_worker_running) == 0
        labels: { severity: page }
        annotations: { summary: "No worker runs. Notifications are stored, but none is booked." }

      - alert: QuittanceBacklog
        expr: max(quittance_backlog_age_seconds) > 120
        for: 5m
        labels: { severity: page }
        annotations: { summary: "Notifications are waiting. Check the workers, or add one." }

      - alert: QuittanceRetries
        expr: max by (source) (quittance_notifications{state="retrying"}) > 0
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: "Notifications from {{ $labels.source }} keep failing." }

      - alert: QuittanceRejections
        expr: max by (source) (increase(quittance_rejections_total[15m])) > 10
        labels: { severity: ticket }
        annotations: { summary: "Requests to {{ $labels.source }} fail verification. Check its secret." }

      - alert: QuittanceUrgentException
        expr: max(quittance_exceptions_overdue{severity="urgent"}) > 0
        labels: { severity: page }
        annotations: { summary: "An urgent exception is past its due time." }

      - alert: QuittanceMessagesStuck
        expr: max(quittance_message_age_seconds) > 3600
        labels: { severity: ticket }
        annotations: { summary: "A message has waited for over an hour. Its endpoint is failing or paused." }
