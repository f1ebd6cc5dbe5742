FROM node:22-trixie-slim AS build
WORKDIR /source
COPY . .
# Packing installs and builds. The lockfile's own versions are then kept, without the development packages.
RUN npm pack && tar -xzf quittance-*.tgz -C / \
  && npm prune --omit=dev --ignore-scripts && mv node_modules /package/

FROM node:22-trixie-slim
# For `quittance backup` and `restore`. Trixie's client is version 17, as is the server in compose.yaml.
RUN apt-get update && apt-get install -y --no-install-recommends postgresql-client && rm -rf /var/lib/apt/lists/*
COPY --from=build /package /opt/quittance
RUN ln -s /opt/quittance/bin/quittance.mjs /usr/local/bin/quittance
USER node
WORKDIR /home/node
# A volume that is mounted here takes this folder's owner.
RUN mkdir -m 700 backups
ENV HOST=0.0.0.0 PORT=3000 QUITTANCE_BACKUP_DIR=/home/node/backups
EXPOSE 3000
ENTRYPOINT ["quittance"]
CMD ["start"]
