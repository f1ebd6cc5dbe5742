export * from "@/db/formats/file-format";
