declare module "*.cafe" {
  const text: string;
  export default text;
}
