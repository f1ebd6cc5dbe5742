import { MappingPage } from "@/components/mappings/mapping-page";

export default async function Page({ params }: { params: Promise<{ slug: string }> }) {
  return <MappingPage slug={(await params).slug} />;
}
