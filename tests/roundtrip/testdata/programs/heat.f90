module plates
  implicit none
  type :: plate
    character(:), allocatable :: name
    real(8), allocatable :: heat(:, :)
  contains
    procedure :: relax
  end type
contains
  subroutine relax(p, steps)
    class(plate), intent(inout) :: p
    integer, intent(in), optional :: steps
    integer :: step, last, n
    n = size(p%heat, 1)
    last = 1
    if (present(steps)) last = steps
    do step = 1, last
      p%heat(2:n-1, 2:n-1) = (p%heat(:n-2, 2:n-1) + p%heat(3:, 2:n-1) + p%heat(2:n-1, :n-2) + p%heat(2:n-1, 3:)) / 4
    end do
  end subroutine

  recursive integer(8) function choose(n, k) result(ways)
    integer, intent(in) :: n, k
    ways = 1
    if (k > 0 .and. k < n) ways = choose(n - 1, k - 1) + choose(n - 1, k)
  end function
end module

program heat
  use plates
  implicit none
  type(plate) :: p
  complex(8) :: z = (0.25d0, 0.5d0)
  integer :: i, seen
  common /counts/ seen
  p%name = 'copper' // ' plate'
  allocate(p%heat(12, 12), source=0d0)
  p%heat(1, :) = [(real(i, 8), i = 1, 12)]
  call p%relax(40)
  where (p%heat < 0.5d0) p%heat = 0
  seen = count(p%heat > 0)
  print '(a, i5, f12.4, 2i4)', p%name, seen, sum(matmul(p%heat, transpose(p%heat))), maxloc(p%heat)
  print '(i8, 2f10.5)', choose(20, 9), exp(z) * conjg(z)
end program
