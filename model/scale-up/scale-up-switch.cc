// SPDX-License-Identifier: GPL-2.0-only

#include "scale-up-switch.h"

#include "ns3/mrc-attributes.h"

#include <algorithm>

namespace ns3
{

NS_OBJECT_ENSURE_REGISTERED(ScaleUpSwitch);

using namespace mrc;

namespace
{

/// Groups are addressed as hosts, with numbers from here on: above every real host's.
constexpr uint32_t FIRST_GROUP = 1 << 24;

} // namespace

TypeId
ScaleUpSwitch::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::ScaleUpSwitch")
            .SetParent<RoutedSwitch>()
            .SetGroupName("Mrc")
            .AddConstructor<ScaleUpSwitch>()
            .AddAttribute("Slots",
                          "The number of aggregation slots, which all groups share. A slot "
                          "holds one packet of a collective while the switch reduces or "
                          "multicasts it.",
                          UintegerValue(1024),
                          MakeUintegerAccessor(&ScaleUpSwitch::m_slotLimit),
                          MakeUintegerChecker<uint32_t>(1, 1 << 20));
    return tid;
}

QueueRule
ScaleUpSwitch::MakeRule(Rate, bool) const
{
    // No thresholds: link credits limit the frames that are forwarded, and slots those made here.
    return {};
}

uint32_t
ScaleUpSwitch::AddGroup(std::vector<Member> members)
{
    m_groups.emplace_back().members = std::move(members);
    return FIRST_GROUP + m_groups.size() - 1;
}

void
ScaleUpSwitch::Receive(Frame& frame, Picos now)
{
    if (frame.destination < FIRST_GROUP)
    {
        const Ports& ports = GetStaticRoute(frame.destination);
        if (ports.empty())
        {
            Drop(frame, frame.inPort, DropReason::NO_ROUTE);
        }
        else
        {
            Forward(frame, ports[0], now);
        }
        return;
    }
    const uint32_t group = frame.destination - FIRST_GROUP;
    switch (frame.As<ScaleUpHeader>().op)
    {
    case ScaleUpOp::ARRIVE:
        ++Counters().delivered;
        OnBarrierArrival(group, now);
        break;
    case ScaleUpOp::RESPONSE:
        ++Counters().delivered;
        OnAnswer(frame, now);
        break;
    default:
        if (m_groups[group].waiting.empty())
        {
            m_waitingGroups.push_back(group);
        }
        m_groups[group].waiting.emplace_back(&frame);
    }
    AssignSlots(now);
}

void
ScaleUpSwitch::OnBarrierArrival(uint32_t group, Picos now)
{
    const std::size_t members = m_groups[group].members.size();
    if (++m_groups[group].arrived < members)
    {
        return;
    }
    m_groups[group].arrived = 0;
    for (uint32_t member = 0; member < members; ++member)
    {
        SendTo(member, {{}, group, 0, false, 0, {}}, 0, ScaleUpOp::RELEASE, now);
    }
}

// First come, first served would let one group's burst hold slots that its links cannot yet use.
Ptr<Frame>
ScaleUpSwitch::TakeRequest()
{
    const auto next = std::min_element(
        m_waitingGroups.begin(),
        m_waitingGroups.end(),
        [&](uint32_t a, uint32_t b) { return m_groups[a].slots < m_groups[b].slots; });
    Group& group = m_groups[*next];
    Ptr<Frame> frame = group.waiting.front();
    group.waiting.pop_front();
    ++group.slots;
    std::rotate(next, next + 1, m_waitingGroups.end());
    if (group.waiting.empty())
    {
        m_waitingGroups.pop_back();
    }
    return frame;
}

void
ScaleUpSwitch::AssignSlots(Picos now)
{
    while (!m_waitingGroups.empty() && m_slots.size() - m_freeSlots.size() < m_slotLimit)
    {
        const Ptr<Frame> frame = TakeRequest();
        if (m_freeSlots.empty())
        {
            m_freeSlots.push_back(m_slots.size());
            m_slots.emplace_back();
        }
        const uint32_t index = m_freeSlots.back();
        m_freeSlots.pop_back();
        Slot& slot = m_slots[index];
        slot = {frame->As<ScaleUpHeader>(),
                frame->destination - FIRST_GROUP,
                0,
                false,
                frame->dataClass,
                {}};
        if (frame->GetExtras())
        {
            slot.data = frame->GetExtras()->payload;
        }
        ++Counters().delivered;
        ReturnCredit(*frame);
        Multicast(index,
                  slot.request.op == ScaleUpOp::ALL_GATHER ? ScaleUpOp::SCATTER : ScaleUpOp::GATHER,
                  now);
    }
}

void
ScaleUpSwitch::Multicast(uint32_t index, ScaleUpOp op, Picos now)
{
    Slot& slot = m_slots[index];
    slot.gathering = op == ScaleUpOp::GATHER;
    for (uint32_t member = 0; member < m_groups[slot.group].members.size(); ++member)
    {
        if (member != slot.request.member || slot.request.op == ScaleUpOp::ALL_REDUCE)
        {
            ++slot.awaited;
            SendTo(member, slot, index, op, now);
        }
    }
}

void
ScaleUpSwitch::OnAnswer(const Frame& frame, Picos now)
{
    Slot& slot = m_slots[frame.psn];
    NS_ASSERT_MSG(slot.awaited > 0, "an answer came for a slot that awaits none");
    if (const uint8_t* addends = BytesOf(frame))
    {
        slot.data.resize(slot.request.length);
        AddNumbers<float>(addends, slot.data.data(), slot.data.size());
    }
    if (--slot.awaited > 0)
    {
        return;
    }
    if (slot.gathering && slot.request.op == ScaleUpOp::ALL_REDUCE)
    {
        Multicast(frame.psn, ScaleUpOp::SCATTER, now);
        return;
    }
    SendTo(slot.request.member, slot, frame.psn, ScaleUpOp::RESPONSE, now);
    m_freeSlots.push_back(frame.psn);
    --m_groups[slot.group].slots;
}

void
ScaleUpSwitch::SendTo(uint32_t member, const Slot& slot, uint32_t index, ScaleUpOp op, Picos now)
{
    const Member& to = m_groups[slot.group].members[member];
    const auto frame = Create<Frame>();
    frame->source = FIRST_GROUP + slot.group;
    frame->destination = to.host;
    frame->qpn = to.qpn;
    frame->psn = index;
    frame->dataClass = slot.dataClass;
    ScaleUpHeader header = slot.request;
    header.op = op;
    const bool carries = op == ScaleUpOp::SCATTER || (op == ScaleUpOp::RESPONSE && slot.gathering);
    FillScaleUpFrame(*frame, header, carries ? header.length : 0, BytesOf(slot.data));
    ++Counters().injected;
    GetPort(GetStaticRoute(to.host)[0]).Send(*frame, now);
}

} // namespace ns3
