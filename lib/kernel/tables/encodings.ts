export * from "@/db/formats/encodings";
