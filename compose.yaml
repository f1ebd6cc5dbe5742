# Put POSTGRES_PASSWORD and QUITTANCE_SECRET_KEY in .env, each from `openssl rand -hex 32`.
services:
  quittance:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 45s
    ports:
      - "127.0.0.1:3000:3000"
    environment:
      DATABASE_URL: postgres://quittance:${POSTGRES_PASSWORD:?set it in .env}@postgres/quittance
      QUITTANCE_SECRET_KEY: ${QUITTANCE_SECRET_KEY:?set it in .env}
      QUITTANCE_PUBLIC_URL: ${QUITTANCE_PUBLIC_URL:-}
      QUITTANCE_TRUSTED_PROXIES: ${QUITTANCE_TRUSTED_PROXIES:-}
      QUITTANCE_PRIVATE_HOSTS: ${QUITTANCE_PRIVATE_HOSTS:-}
      QUITTANCE_ADMIN_EMAIL: ${QUITTANCE_ADMIN_EMAIL:-}
      QUITTANCE_ADMIN_KEY: ${QUITTANCE_ADMIN_KEY:-}
      QUITTANCE_POOL_SIZE: ${QUITTANCE_POOL_SIZE:-}
      QUITTANCE_LOG_LEVEL: ${QUITTANCE_LOG_LEVEL:-}
    volumes:
      - backups:/home/node/backups
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/api/health').then((reply) => process.exit(reply.ok ? 0 : 1))"]
      interval: 10s
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, jit=off, -c, shared_buffers=512MB, -c, max_wal_size=4GB, -c, log_error_verbosity=terse]
    shm_size: 256mb
    environment:
      POSTGRES_USER: quittance
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=quittance]
      interval: 2s
      retries: 30

volumes:
  backups:
  postgres:
