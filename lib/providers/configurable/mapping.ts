export * from "@/db/formats/mapping/schema";
