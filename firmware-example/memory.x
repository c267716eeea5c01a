/* QEMU's mps2-an386, cut down to a small part. Put your chip's addresses here: an STM32's flash is at 0x08000000. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 32K
  RAM   : ORIGIN = 0x20000000, LENGTH = 4K
}
